// The OpenAPI document, laid out for reading.
import { el } from "./ui/dom.js";

const spec = await (await fetch("openapi.json")).json();
const ACCESS = { public: "no credential", any: "any credential" };

function prose(text = "") {
  return text.split("`").map((part, place) => (place % 2 ? el("code", {}, part) : part));
}

function type(schema = {}) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    return el("a", { href: `#${name}` }, name);
  }
  const choices = schema.anyOf?.filter((each) => each.type !== "null").map(type) ?? schema.enum?.map((each) => `"${each}"`);
  if (choices) return choices.map((each, place) => [place ? " | " : "", each]);
  if (schema.type === "array") return ["list of ", type(schema.items)];
  return schema.const ? `"${schema.const}"` : (schema.format ?? schema.type ?? "any");
}

function fields({ properties, required = [] }) {
  const rows = Object.entries(properties ?? {}).map(([name, schema]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, el("code", {}, name), required.includes(name) && el("small", {}, " required")),
      el("td", {}, type(schema), schema.default != null && el("small", {}, ` = ${JSON.stringify(schema.default)}`)),
      el("td", {}, prose(schema.description)),
    ),
  );
  return rows.length > 0 && el("table", {}, rows);
}

function operation({ path, method, description, parameters = [], requestBody, responses, ...rest }) {
  const body = Object.values(requestBody?.content ?? {})[0]?.schema ?? {};
  const inputs = parameters.map((each) => [`${each.name} (${each.in})`, each.schema]);
  const [status, reply] = Object.entries(responses)[0];
  const access = el("span.badge", {}, ACCESS[rest["x-permission"]] ?? rest["x-permission"]);
  return el(
    "details.card",
    {},
    el("summary", {}, el("b", {}, method.toUpperCase()), el("code", {}, path), access),
    el("p", {}, prose(description)),
    fields({ properties: Object.fromEntries(inputs) }),
    fields(spec.components.schemas[body.$ref?.split("/").at(-1)] ?? body),
    el("p", {}, `${status} `, Object.values(reply.content ?? {}).map(({ schema }) => type(schema))),
  );
}

const operations = Object.entries(spec.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, details]) => ({ path, method, ...details })),
);
const groups = [...Map.groupBy(operations, ({ tags }) => tags[0])];
const shapes = Object.entries(spec.components.schemas).map(([name, schema]) =>
  el("section.card", { id: name }, el("h3", {}, name), fields(schema)),
);
document.querySelector("main").append(
  el("p.lead", {}, prose(spec.info.description)),
  ...groups.flatMap(([tag, group]) => [el("h2", {}, tag), ...group.map(operation)]),
  el("h2", {}, "Shapes"),
  ...shapes,
);
