import { defineJob } from "cronward";

/** Sample figures, so that the example needs no network. */
const STOCK = {
  north: { mug: 120, teapot: 14, kettle: 0 },
  south: { mug: 45, teapot: 3 },
};

export const syncInventory = defineJob<{ warehouse: keyof typeof STOCK }>({
  name: "sync_inventory",

  configure(job) {
    job.everyMinute().timeoutSeconds(45).email(["shop@example.com"]);
  },

  execute({ logger, payload: { warehouse } }) {
    const stock = Object.entries(STOCK[warehouse]);
    for (const [product, count] of stock) {
      if (count === 0) logger.warn(`Sold out: ${product}.`);
    }
    logger.info(`Synced ${stock.length} products from the ${warehouse} warehouse.`);
  },
});
