package dev.slipway.addons.step;

import dev.slipway.addons.AddonReason;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.hostkey.HostKeyScanner;
import dev.slipway.addons.hostkey.TrustedHostKeys;
import dev.slipway.addons.plan.PlanItem;

/** Pins the git server's host keys when it first answers, and fails if they change. */
public record HostKeyStep(StepContext context, PlanItem.HostKey item) {
  public StepState advance() {
    TrustedHostKeys hostKeys = context.progress().hostKeys;
    hostKeys.inherit(context.target(), item.namespace(), item.release());
    hostKeys.follow(item.repository());
    if (item.repository().knownHosts() != null) {
      return StepState.passed(item.ref(), "the spec gives its keys");
    }
    HostKeyScanner.ScanResult result =
        context
            .services()
            .scanner()
            .scanIfDue(
                item.repository().server(),
                context.run().syncRequested(),
                context.cache().tasks,
                context.run().waker());
    context.recheckAt(result.nextScanAt());
    if (!result.lines().isEmpty()) {
      hostKeys.offered = result.lines();
      if (hostKeys.pinned.isEmpty()) {
        hostKeys.pinned = result.lines();
        context.commit();
      }
    }
    if (hostKeys.changed()) {
      String message =
          "the server now shows "
              + String.join(", ", TrustedHostKeys.fingerprints(hostKeys.offered))
              + ", which is not what was pinned; Argo CD still trusts only the pinned keys";
      return new StepState.Failed(AddonReason.HOST_KEY_CHANGED.because(message), false);
    }
    if (!hostKeys.pinned.isEmpty()) {
      return StepState.passed(item.ref(), "its keys are pinned");
    }
    if (result.error() != null) {
      String message = "the git server gave no host key: " + result.error();
      return new StepState.Failed(AddonReason.HOST_KEY_UNAVAILABLE.because(message), true);
    }
    return new StepState.Working(
        AddonReason.SCANNING_HOST_KEY.because("asking the git server for its host keys"));
  }
}
