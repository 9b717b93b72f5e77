import { readFile } from "node:fs/promises";
import type { Plugin } from "esbuild";
import type { Search } from "./search.js";

/** Sequelize requires its driver by a computed name, which esbuild cannot follow. This names the drivers for it. */
export const sequelizeDrivers: Plugin = {
  name: "sequelize-drivers",
  setup(build) {
    const filter = /\/node_modules\/sequelize\/lib\/dialects\/abstract\/connection-manager\.js$/;
    build.onLoad({ filter }, async ({ path }) => {
      const drivers = ["mariadb", "mysql2", "pg", "tedious"].map(
        (name) => `case "${name}": return require("${name}");`,
      );
      const source = (await readFile(path, "utf8")).replace("require(moduleName)", "requireDriver(moduleName)");
      const otherwise = "throw new Error(`A bundle does not hold the driver ${name}. Ship this job in an image.`);";
      return {
        contents: `${source}\nfunction requireDriver(name) { switch (name) { ${drivers.join(" ")} } ${otherwise} }`,
      };
    });
  },
};

/** The drivers of these dialects are native, or too large. */
export function checkSequelizeDialects(search: Search): string[] {
  return search(/\bdialect: "(db2|oracle|snowflake|sqlite)"|Sequelize\d*\("(sqlite):/)
    .filter(({ dependency }) => !dependency)
    .map(({ place, match }) => `${place} names the dialect ${match[1] ?? match[2]}, whose driver needs an image`);
}
