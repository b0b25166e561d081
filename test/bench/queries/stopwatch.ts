/** CPU time, the collector's threads included, so that other work on the machine does not count. */
export class Stopwatch {
  ms = 0;

  time(work) {
    const before = process.cpuUsage();
    const result = work();
    const { user, system } = process.cpuUsage(before);
    this.ms += (user + system) / 1000;
    return result;
  }
}

export const rounded = (number) => Number(number.toPrecision(3));
