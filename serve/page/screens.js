// Every screen, by the first part of its address. One with a `tab` is in the header, in this order.
import { Dashboard } from "./screens/dashboard/dashboard.js";
import { Documents } from "./screens/documents/documents.js";
import { Record } from "./screens/record/record.js";
import { Review } from "./screens/review/review.js";
import { Search } from "./screens/search/search.js";

export const SCREENS = [
  { name: "review", tab: "Review", role: "reviewer", View: Review },
  { name: "documents", tab: "Documents", role: "reader", View: Documents },
  { name: "search", tab: "Search", role: "reader", View: Search },
  { name: "dashboard", tab: "Dashboard", role: "reader", View: Dashboard },
  { name: "record", role: "reader", View: Record },
];
