ALTER TABLE "log" ADD COLUMN "note_topic" TEXT, ADD COLUMN "note_key" TEXT;

-- Partial, so that a trip's record costs nothing here. Prisma's schema cannot describe that, and leaves them alone.
CREATE INDEX "log_note_key_idx" ON "log"("note_topic", "note_key", "position") WHERE "note_topic" IS NOT NULL;
CREATE INDEX "log_note_until_idx" ON "log"("note_topic", coalesce("arrive_at", 9223372036854775807)) WHERE "note_topic" IS NOT NULL;
