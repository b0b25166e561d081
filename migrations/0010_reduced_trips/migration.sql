CREATE TABLE "counts" (
    "id" TEXT NOT NULL,
    "enter_at" BIGINT NOT NULL,
    "exit_at" BIGINT NOT NULL,
    "segments" INTEGER[],
    "positions" BIGINT[],
    "stays" TEXT NOT NULL,

    CONSTRAINT "counts_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "gone_trips" (
    "digest" TEXT NOT NULL,

    CONSTRAINT "gone_trips_pkey" PRIMARY KEY ("digest")
);

CREATE TABLE "secrets" (
    "name" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "secrets_pkey" PRIMARY KEY ("name")
);

-- Prisma's schema cannot describe the rest, and leaves it alone.
CREATE INDEX "counts_lifetime_idx" ON "counts" USING GIST (int8range("enter_at", "exit_at", '[]'));
CREATE INDEX "counts_positions_idx" ON "counts"
USING GIST (int8range("positions"[1], "positions"[cardinality("positions")], '[]'));

-- Retention walks this from its start, where the oldest trip that is still whole stands.
CREATE INDEX "log_arrive_at_idx" ON "log"("arrive_at") WHERE "kind" = 'revision';

-- The id of the trip that a claim stands for, where that is not simply its key.
CREATE INDEX "imported_trips_trip_id_idx" ON "imported_trips"((left("key", 120) || '~' || "generation"::text))
WHERE "generation" > 1;
