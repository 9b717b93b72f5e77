export { plainLine, plainText } from "../core/plain-text.js";
