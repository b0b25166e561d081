import type { Trip } from "../../trips/trip.ts";
import { vehicleKey } from "../devices/roster.ts";
import { driverOf } from "../forecast/drivers.ts";

/** A vehicle or a tracker. Its id tells it apart only among its owner's. */
export interface Identity {
  id: string;
  owner?: string;
}

export const keyOf = ({ id, owner }: Identity) => vehicleKey(id, owner);

/** A driver's own car is in nobody's fleet. */
export function vehicleOf(trip: Trip): Identity | undefined {
  const { vehicle, owner } = trip.controls;
  return vehicle?.id === undefined || driverOf(trip) ? undefined : { id: vehicle.id, owner };
}

export function isTripOf(trip: Trip, { id, owner }: Identity): boolean {
  return trip.controls.vehicle?.id === id && trip.controls.owner === owner;
}

/** Tells the vehicles that an erasure is about. Without an owner, that is everybody's of the id. */
export const erasedBy = (erased: Identity) => (one: Identity) =>
  one.id === erased.id && (erased.owner === undefined || one.owner === erased.owner);
