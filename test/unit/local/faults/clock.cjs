// Preloaded into every Node process of the fault suite, so that one file sets the clock for all of them.
const { readFileSync } = process.getBuiltinModule("node:fs");

const realNow = Date.now;
Date.now = () => realNow() + Number(readFileSync(process.env.CLOCK_OFFSET_FILE, "utf8"));
