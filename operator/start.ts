import { listenForStop } from "../pod/signals.js";

const stopping = listenForStop();
const { runOperator } = await import("./main.js");
runOperator(stopping);
