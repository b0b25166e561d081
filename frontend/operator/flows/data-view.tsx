import type { DemandSummary, DemandZones } from "../../../backend/protocol/demand.ts";
import type { Detector } from "../../../backend/protocol/detectors.ts";
import { send } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { momentOf } from "../local-time.ts";
import { useAction } from "../use-action.ts";
import { useDesk, useOverlay, type Overlay } from "../desk.ts";
import { Answered, Card, Failed, GuardedButton, Notice, Stat, Stats } from "../kit/index.ts";
import { counted, figure, percent } from "../wording.ts";
import { Folded, MatrixTable, ProfileTable, ZoneTable } from "./demand-tables.tsx";
import { FileCard } from "./file-card.tsx";

const MOST_PINS = 600;

function zoneOverlay({ zones }: DemandZones): Overlay {
  return {
    polygons: zones.flatMap(({ polygons = [] }) => polygons.map(([ring]) => ({ ring, colour: "forecast" }))),
    markers: zones.slice(0, MOST_PINS).map(({ id, name, position }) => ({
      position,
      text: id.length <= 2 ? id : undefined,
      title: `Zone ${id}${name ? `, ${name}` : ""}`,
      colour: "forecast",
      square: true,
    })),
  };
}

function Remove({ path, sure = "Yes, delete" }: { path: string; sure?: string }) {
  const { busy, failure, run } = useAction();
  return (
    <>
      <GuardedButton
        label="Delete"
        sure={sure}
        busy={Boolean(busy)}
        onClick={() => run("delete", () => send("DELETE", path))}
      />
      {failure && <Failed failure={failure} />}
    </>
  );
}

function Model({ fit, warnings, matrix, zones }: DemandSummary) {
  return (
    <Card
      title="Background traffic"
      subtitle="Vehicles that do not declare. They load the forecast, and are in no count."
    >
      {fit && (
        <Stats>
          <Stat
            label="Scaled to"
            value={percent(fit.scale)}
            note={`of the matrix, by ${counted(fit.detectors, "detector")}`}
          />
          <Stat label="Without a route" value={percent(fit.unroutedShare)} note="of its vehicles" />
        </Stats>
      )}
      {!fit && matrix && zones && <Notice>The matrix is loaded onto the roads with the forecast's next pass.</Notice>}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
    </Card>
  );
}

function Files({ summary, detectors }: { summary: DemandSummary; detectors: Detector[] }) {
  const { clock, time } = useDesk();
  const { zones, matrix, profile } = summary;
  const version = JSON.stringify([zones, matrix, profile]);
  const listed = useAnswer<DemandZones>("/v1/demand/zones", { version }).answer;
  useOverlay(() => listed && zoneOverlay(listed), [listed]);
  const since = ({ importedAt }: { importedAt: string }) => `imported ${momentOf(importedAt, clock.now, time)}`;
  const latest = detectors.reduce((last, one) => (one.latest && one.latest.end > last ? one.latest.end : last), "");
  const part = (name: "zones" | "profile" | "matrix") => ({
    path: `/v1/demand/${name}`,
    replaces: Boolean(summary[name]),
    actions: summary[name] && <Remove path={`/v1/demand/${name}`} />,
  });

  return (
    <>
      <Model {...summary} />
      <FileCard
        {...part("zones")}
        title="1. Zones"
        noun="zone"
        state={zones ? `${counted(zones.count, "zone")}, ${since(zones)}` : "None yet"}
        options={["coordinateOrder"]}
        hint={
          <>
            GeoJSON areas with an <code>id</code>, or a CSV of centroids with <code>id, lat, lon</code>.
          </>
        }
      >
        {zones && listed && (
          <Folded summary="List the zones">
            <ZoneTable {...listed} />
          </Folded>
        )}
      </FileCard>
      <FileCard
        {...part("profile")}
        title="2. Time profile"
        noun="period"
        state={profile ? `${counted(profile.periods, "period")}, ${since(profile)}` : "None yet"}
        options={["shares"]}
        hint={
          <>
            When the matrix's vehicles leave: a CSV with <code>from, to, share</code>, and perhaps <code>days</code>.
          </>
        }
      >
        {profile && (
          <Folded summary="List the periods">
            <ProfileTable version={version} />
          </Folded>
        )}
      </FileCard>
      <FileCard
        {...part("matrix")}
        title="3. Matrix"
        noun="cell"
        state={
          matrix
            ? `${figure(Math.round(matrix.vehicles))} vehicles in ${counted(matrix.cells, "cell")}, ${since(matrix)}`
            : "None yet"
        }
        hint={
          <>
            A CSV with <code>from, to, vehicles</code>, or a square with origins down the side.
          </>
        }
      >
        {matrix && (
          <Folded summary="List the cells, the largest first">
            <MatrixTable zones={listed?.zones ?? []} version={version} />
          </Folded>
        )}
      </FileCard>
      <FileCard
        title="4. Detectors"
        noun="detector"
        path="/v1/detectors/import"
        state={detectors.length > 0 ? `${figure(detectors.length)} registered` : "None yet"}
        options={["coordinateOrder"]}
        hint={
          <>
            CSV, JSON or GeoJSON with <code>id, lat, lon, bearing</code>. An id that is registered is updated.
          </>
        }
        actions={detectors.length > 0 && <Remove path="/v1/detectors" sure="Yes, all, with their readings" />}
      />
      <FileCard
        title="5. Readings"
        noun="reading"
        path="/v1/readings/import"
        state={latest ? `The latest ended ${momentOf(latest, clock.now, time)}` : "None from the last two days"}
        options={["intervalS", "timeZone", "date", "dateOrder", "repeatedHour"]}
        hint={
          <>
            A CSV with <code>detector, start, end, count</code>, and perhaps <code>kmh</code>. A live feed posts to{" "}
            <code>/v1/readings</code>.
          </>
        }
      />
    </>
  );
}

export function DataView({ detectors }: { detectors: Detector[] }) {
  const { version } = useDesk();
  return (
    <Answered fetched={useAnswer<DemandSummary>("/v1/demand", { version })}>
      {(summary) => <Files {...{ summary, detectors }} />}
    </Answered>
  );
}
