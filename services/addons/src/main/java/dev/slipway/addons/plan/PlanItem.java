package dev.slipway.addons.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetGitRepository;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One item of an AddonSet's plan. A step carries it out. */
public sealed interface PlanItem {
  ApplyRef ref();

  List<ApplyRef> needs();

  /**
   * A Helm release.
   *
   * @param obstacle why it must not be deployed to this cluster; null if nothing is in the way
   */
  record Chart(ReleaseDefinition definition, List<ApplyRef> needs, @Nullable Obstacle obstacle)
      implements PlanItem {
    @Override
    public ApplyRef ref() {
      return ReleaseDefinition.ref(definition.release().namespace(), definition.release().name());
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
      @Nullable Obstacle obstacle)
      implements PlanItem {
    public ObjectName object() {
      return ObjectName.of(manifest, "");
    }

    @Override
    public ApplyRef ref() {
      return object().ref();
    }
  }

  /** A wait for objects that are in no release's manifest, because an operator creates them. */
  record Wait(
      String name,
      List<ObjectName> objects,
      boolean allNodes,
      Duration timeout,
      List<ApplyRef> needs)
      implements PlanItem {
    @Override
    public ApplyRef ref() {
      return ApplyRef.of("Wait", name);
    }
  }

  /** The host keys of a git server, which go into the values of this release of Argo CD. */
  record HostKey(AddonSetGitRepository repository, String namespace, String release)
      implements PlanItem {
    @Override
    public ApplyRef ref() {
      return ApplyRef.of("HostKey", repository.server().knownAs());
    }

    @Override
    public List<ApplyRef> needs() {
      return List.of();
    }

    public ApplyRef releaseRef() {
      return ReleaseDefinition.ref(namespace, release);
    }
  }
}
