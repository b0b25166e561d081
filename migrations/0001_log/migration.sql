CREATE TABLE "log" (
    "position" BIGINT NOT NULL,
    "kind" TEXT NOT NULL,
    "known_at" BIGINT NOT NULL,
    "cti" BIGINT NOT NULL,
    "trip_id" TEXT,
    "booked_position" BIGINT,
    "vehicle_id" TEXT,
    "ended" TEXT,
    "depart_at" BIGINT,
    "arrive_at" BIGINT,
    "segments" INTEGER[],
    "exits" INTEGER[],
    "body" JSON,

    CONSTRAINT "log_pkey" PRIMARY KEY ("position")
);

CREATE INDEX "log_known_at_position_idx" ON "log"("known_at", "position");
CREATE INDEX "log_trip_id_position_idx" ON "log"("trip_id", "position");
CREATE INDEX "log_booked_position_position_idx" ON "log"("booked_position", "position");
CREATE INDEX "log_vehicle_id_idx" ON "log"("vehicle_id");

-- Prisma's schema cannot describe an index on an expression, and leaves one alone.
CREATE INDEX "log_lifetime_idx" ON "log" USING GIST (int8range("depart_at", "arrive_at", '[]')) WHERE "trip_id" IS NOT NULL;

-- Compressing a long route costs more time than writing it does.
ALTER TABLE "log" SET (toast_tuple_target = 8160);

CREATE TABLE "segments" (
    "key" INTEGER NOT NULL,
    "id" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "details" JSON NOT NULL,

    CONSTRAINT "segments_pkey" PRIMARY KEY ("key")
);
