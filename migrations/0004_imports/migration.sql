CREATE TABLE "imports" (
    "id" TEXT NOT NULL,
    "body" JSON NOT NULL,
    "rejections" JSON NOT NULL,

    CONSTRAINT "imports_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "imported_trips" (
    "key" TEXT NOT NULL,
    "import_id" TEXT NOT NULL,
    "generation" INTEGER NOT NULL,

    CONSTRAINT "imported_trips_pkey" PRIMARY KEY ("key")
);

CREATE INDEX "imported_trips_import_id_idx" ON "imported_trips"("import_id");

CREATE TABLE "recorded_trips" (
    "edition" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "trip_id" TEXT NOT NULL,
    "vehicle_id" TEXT,
    "depart_at" BIGINT NOT NULL,
    "arrive_at" BIGINT NOT NULL,
    "segments" TEXT[],
    "body" JSON NOT NULL,

    CONSTRAINT "recorded_trips_pkey" PRIMARY KEY ("edition", "position")
);

CREATE INDEX "recorded_trips_edition_depart_at_idx" ON "recorded_trips"("edition", "depart_at");
