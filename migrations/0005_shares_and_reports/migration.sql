CREATE TABLE "shares" (
    "digest" TEXT NOT NULL,
    "trip_id" TEXT NOT NULL,
    "expires_at" BIGINT NOT NULL,

    CONSTRAINT "shares_pkey" PRIMARY KEY ("digest")
);

CREATE INDEX "shares_trip_id_idx" ON "shares"("trip_id");

CREATE INDEX "shares_expires_at_idx" ON "shares"("expires_at");

CREATE TABLE "incident_reports" (
    "number" SERIAL NOT NULL,
    "id" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "body" TEXT NOT NULL,

    CONSTRAINT "incident_reports_pkey" PRIMARY KEY ("number")
);

CREATE UNIQUE INDEX "incident_reports_id_key" ON "incident_reports"("id");

CREATE INDEX "incident_reports_status_number_idx" ON "incident_reports"("status", "number");
