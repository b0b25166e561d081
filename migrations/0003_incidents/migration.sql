ALTER TABLE "log" ADD COLUMN "incident_id" TEXT;

CREATE INDEX "log_incident_id_position_idx" ON "log"("incident_id", "position");
