import { API_VERSION, CALENDAR_PLURAL, PLURAL } from "../core/names.js";
import { pathsOf } from "../kube/resources.js";

export const scheduledJobPaths = pathsOf(API_VERSION, PLURAL);
export const calendarPaths = pathsOf(API_VERSION, CALENDAR_PLURAL);
