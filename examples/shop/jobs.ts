import { register } from "cronward";
import { SendDailyReport } from "./daily-report.js";
import { expireCarts } from "./expire-carts.js";
import { SampleOrders } from "./orders.js";
import { syncInventory } from "./sync-inventory.js";

export default [
  new SendDailyReport(new SampleOrders()),
  register(syncInventory, { name: "sync_north", payload: { warehouse: "north" } }),
  register(syncInventory, { name: "sync_south", payload: { warehouse: "south" } }),
  register(expireCarts, {
    payload: { url: "https://shop.example/tasks/expire-carts" },
    // Until that is your own shop's address.
    configure: (job) => void job.suspend(),
  }),
];
