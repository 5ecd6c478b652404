package dev.slipway.chaos.work;

/** One user's part of the workload. */
interface Chore {
  /** Applies what it works on, while the cluster does not exist yet. */
  void begin();

  /** Makes one change, and throws if Slipway never carries it out. Rounds count from 1. */
  void round(int number);
}
