import { writeFileSync } from "node:fs";
import { generatedFiles } from "./generate/files.js";

for (const [path, content] of Object.entries(generatedFiles())) {
  writeFileSync(new URL(`../${path}`, import.meta.url), content);
}
