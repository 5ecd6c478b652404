package dev.slipway.chaos.workload;

/** One user's part of the workload. */
interface UserScenario {
  /** Applies its initial resources, before the cluster exists. */
  void begin();

  /** Makes one change, and throws if Slipway never carries it out. Rounds count from 1. */
  void round(int number);
}
