// Typing a day, always day first. A browser's own date field follows the system's order, and so would show
// a birth on 5 January as 01/05 beside the console's 05/01.
import { el } from "./dom.js";
import { say } from "./language.js";

const WRITTEN = /^(\d\d?)[/. -](\d\d?)[/. -](\d{4})$|^(\d\d)(\d\d)(\d{4})$/;

export function dayInput(day) {
  const check = () => input.setCustomValidity(input.value.trim() && !dayOf(input) ? "bad_date" : "");
  const value = day?.split("-").reverse().join("/");
  const input = el("input", { inputmode: "numeric", "data-placeholder": "day", value, input: check });
  input.placeholder = say("day");
  return input;
}

/** Gives the day that is typed, as YYYY-MM-DD, or null. */
export function dayOf(input) {
  const parts = input.value.trim().match(WRITTEN)?.slice(1).filter(Boolean);
  const day = parts?.map((each) => each.padStart(2, "0")).reverse().join("-");
  return day && new Date(day).toJSON()?.startsWith(day) ? day : null;
}
