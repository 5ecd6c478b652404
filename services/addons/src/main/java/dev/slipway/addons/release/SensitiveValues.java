package dev.slipway.addons.release;

import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.plan.ReleaseDefinition;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.helm.run.Redaction;
import dev.slipway.kube.api.ApiFailure;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Collects the values that diagnostics must mask. A Pod may have got them from any revision of any
 * of the set's releases.
 */
public final class SensitiveValues {
  private final Set<String> texts;
  private boolean complete = true;

  public SensitiveValues(Set<String> known) {
    this.texts = new HashSet<>(known);
  }

  /** Adds the values of every revision, except those that the spec shows anyway. */
  public void addRelease(
      TargetCluster target, TrackedItem tracked, Optional<ReleaseDefinition> definition) {
    try {
      ReleaseHistory history = tracked.storageIn(target).read();
      Set<String> given = new HashSet<>(ReleaseInputs.valuesIn(history));
      definition.ifPresent(wanted -> given.removeAll(Redaction.scalarsOf(wanted.plainValues())));
      texts.addAll(given);
      // The Pods of an uninstalled release may outlast its records.
      complete &= history.exists() || !tracked.uninstalled;
    } catch (ReleaseRevision.Unreadable e) {
      complete = false;
    } catch (ApiFailure e) {
      e.rethrowIfWholeCluster();
      complete = false;
    }
  }

  public Set<String> texts() {
    return texts;
  }

  /** Whether the values of every release are known. */
  public boolean complete() {
    return complete;
  }
}
