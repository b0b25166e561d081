CREATE TABLE "corridors" (
    "number" SERIAL NOT NULL,
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "course" TEXT NOT NULL,

    CONSTRAINT "corridors_pkey" PRIMARY KEY ("number")
);

CREATE UNIQUE INDEX "corridors_id_key" ON "corridors"("id");

-- The feed of deviations walks this backwards, and so never meets the bookings and arrivals that make up most of the
-- log. Prisma's schema cannot describe it, and leaves it alone.
CREATE INDEX "log_deviations_idx" ON "log"("position")
WHERE "trip_id" IS NOT NULL AND "position" <> "booked_position" AND "ended" IS DISTINCT FROM 'arrived';
