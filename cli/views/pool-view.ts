export { poolViewOf, type PoolJob, type PoolView } from "../../core/pool-view.js";
