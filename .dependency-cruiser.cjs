/** Each folder, and the folders that it may import besides itself. Imports go one way. */

const MAY_IMPORT = {
  "routing/osm": ["routing/graph/geo.ts"],
  "routing/graph": ["routing/osm"],
  "routing/search": ["routing/osm", "routing/graph"],
  "routing/directions": ["routing/osm", "routing/graph", "routing/search"],
  "routing/matching": ["routing/osm", "routing/graph", "routing/search"],
  "routing/tracking": ["routing/graph/(geo|polyline).ts"],
  "routing/places": ["routing/(osm|graph|search|map-cache.ts)"],
  routing: [],
  "backend/protocol": [],
  "backend/client": ["backend/protocol"],
  "backend/places": ["routing", "backend/(protocol|start-worker.ts)"],
  "backend/stream": [],
  "backend/cql": ["backend/(protocol|stream)"],
  "backend/space": ["routing", "backend/(protocol|stream|trips|cql/catalog.ts)"],
  "backend/queries": ["routing", "backend/(protocol|stream|cql|space|trips|traffic|start-worker.ts)"],
  "backend/sinks": ["backend/(protocol|queries|formats|traffic/duty.ts|package-root.ts)"],
  "backend/trips": ["routing", "backend/protocol"],
  "backend/traffic": ["routing", "backend/(protocol|stream|trips|start-worker.ts)"],
  "backend/storage": ["routing", "backend/(protocol|trips|traffic|sinks|start-worker.ts|package-root.ts)"],
  "backend/cluster": ["routing", "backend/(protocol|trips|traffic|storage|package-root.ts)"],
  "backend/addresses": ["routing", "backend/(protocol|trips|traffic)"],
  "backend/formats": ["routing", "backend/(protocol|trips|traffic|addresses|space/geometry-input.ts)"],
  "backend/server": ["routing", "backend/(protocol|stream|trips|traffic|queries|addresses|formats|package-root.ts)"],
  "backend/simulation": ["routing/graph/(geo|polyline).ts", "backend/(protocol|client)"],
  frontend: ["routing/(tracking|graph/(geo|polyline).ts)", "backend/protocol"],
};

module.exports = {
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `imports-of-${folder.replace("/", "-")}`,
      severity: "error",
      from: { path: `^${folder}/` },
      to: { path: "^(routing|backend|frontend|test)/", pathNot: `^(${[folder, ...allowed].join("|")})(/|$)` },
    })),
  ],
  options: { exclude: "node_modules|/generated/", tsPreCompilationDeps: true },
};
