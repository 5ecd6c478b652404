package dev.slipway.addons.release;

import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
import dev.slipway.helm.run.Redaction;
import dev.slipway.kube.api.ApiFailure;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * The values that a diagnosis must not show. A Pod may have got them from any revision of any of
 * the set's releases.
 */
public final class HiddenValues {
  private final Set<String> texts;
  private boolean complete = true;

  public HiddenValues(Set<String> known) {
    this.texts = new HashSet<>(known);
  }

  /** Adds what the release was ever given, but for what its recipe shows anyway. */
  public void addRelease(Target target, Note note, Optional<Recipe> recipe) {
    try {
      History history = new ReleaseRecords(target, note.namespace, note.name).read();
      Set<String> given = new HashSet<>(Inputs.valuesIn(history));
      recipe.ifPresent(wanted -> given.removeAll(Redaction.scalarsOf(wanted.plainValues())));
      texts.addAll(given);
      // The Pods of an uninstalled release may outlast its records.
      complete &= history.exists() || !note.uninstalled;
    } catch (Revision.Unreadable e) {
      complete = false;
    } catch (ApiFailure e) {
      if (e.concernsWholeCluster()) {
        throw e;
      }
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
