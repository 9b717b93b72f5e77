import { listenForStop } from "../pod/signals.js";

const stopping = listenForStop();
const { runServer } = await import("./main.js");
runServer(stopping);
