package dev.slipway.talos.api;

/** When a new machine config takes effect. */
public enum ApplyMode {
  /** After a reboot, which starts now. */
  REBOOT,
  /** Now if Talos can do that, and otherwise after a reboot, which starts now. */
  AUTO,
  /** Now, or the call fails with {@link TalosFailure#NEEDS_REBOOT}. */
  NO_REBOOT,
  /** After the next reboot. */
  STAGED,
  /** Now, and for one minute unless another config is applied. */
  TRY
}
