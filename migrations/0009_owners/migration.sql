ALTER TABLE "log" ADD COLUMN "owner" TEXT;

CREATE INDEX "log_owner_position_idx" ON "log"("owner", "position") WHERE "owner" IS NOT NULL;
