package dev.slipway.addons.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.release.Note;
import dev.slipway.addons.release.Recipe;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetGitRepository;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One step that a spec asks for. */
public sealed interface Item {
  ApplyRef ref();

  List<ApplyRef> needs();

  /**
   * A Helm release.
   *
   * @param obstacle why it must not be deployed to this cluster; null if nothing is in the way
   */
  record Chart(Recipe recipe, List<ApplyRef> needs, StepState.@Nullable Held obstacle)
      implements Item {
    @Override
    public ApplyRef ref() {
      return Note.ref(recipe.release().namespace(), recipe.release().name());
    }
  }

  /**
   * One object.
   *
   * @param secretData for a Secret: keys whose values come from the management cluster
   */
  record Manifest(
      ObjectNode manifest,
      Map<String, SecretKeyRef> secretData,
      List<ApplyRef> needs,
      StepState.@Nullable Held obstacle)
      implements Item {
    public ObjectName object() {
      return ObjectName.of(manifest, "");
    }

    @Override
    public ApplyRef ref() {
      return object().ref();
    }
  }

  /** A wait for objects that a release does not list, since its operator makes them. */
  record Wait(
      String name,
      List<ObjectName> objects,
      boolean allNodes,
      Duration timeout,
      List<ApplyRef> needs)
      implements Item {
    @Override
    public ApplyRef ref() {
      return ApplyRef.of("Wait", name);
    }
  }

  /** The host keys of a git server, which go into the values of this release of Argo CD. */
  record HostKey(AddonSetGitRepository repository, String namespace, String release)
      implements Item {
    @Override
    public ApplyRef ref() {
      return ApplyRef.of("HostKey", repository.server().knownAs());
    }

    @Override
    public List<ApplyRef> needs() {
      return List.of();
    }

    public ApplyRef releaseRef() {
      return Note.ref(namespace, release);
    }
  }
}
