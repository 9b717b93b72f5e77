// A short chain, a jobs file of its own: cronward apply --jobs restock.ts
import { defineJob } from "cronward";

const countStock = defineJob({
  name: "count_stock",
  configure: (job) => job.cron("manual"),
  execute: ({ logger }) => logger.info("Kettles are sold out."),
});

const orderStock = defineJob({
  name: "order_stock",
  configure: (job) => job.after(countStock),
  execute: ({ logger }) => logger.info("Ordered 20 kettles."),
});

const callSupplier = defineJob({
  name: "call_supplier",
  configure: (job) => job.after(orderStock).runIf("Failed"),
  execute: ({ logger }) => logger.warn("The order did not go through."),
});

export default [countStock, orderStock, callSupplier];
