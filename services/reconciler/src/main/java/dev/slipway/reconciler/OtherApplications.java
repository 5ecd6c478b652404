package dev.slipway.reconciler;

import dev.slipway.common.loop.Lookup;
import dev.slipway.model.kinds.ApplicationSpec;
import dev.slipway.model.kinds.GitUrls;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.reconciler.cluster.Owner;
import dev.slipway.reconciler.sync.RunContext;
import java.util.List;

/** What a run or a preview knows of the Applications beside its own. */
record OtherApplications(Lookup lookup, ApplicationSpec spec) {
  List<RunContext.Sibling> siblings() {
    return lookup.inCluster(Kinds.APPLICATION, spec.clusterRef()).stream()
        .filter(other -> !other.key().equals(lookup.key()) && !other.metadata().deleting())
        .map(
            other ->
                new RunContext.Sibling(
                    other.metadata().uid(),
                    other.name(),
                    other.metadata().generation(),
                    sharesRepository(other.spec()),
                    other.status().condition("Suspended").isPresent()))
        .toList();
  }

  // Applications of other namespaces cannot be seen from here, so they count as present.
  boolean stillExists(Owner owner) {
    String prefix = lookup.key().namespace() + "/";
    return !owner.name().startsWith(prefix)
        || lookup
            .find(Kinds.APPLICATION, owner.name().substring(prefix.length()))
            .filter(found -> found.metadata().uid().equals(owner.uid()))
            .isPresent();
  }

  private boolean sharesRepository(ApplicationSpec other) {
    ApplicationSpec.Git ours = spec.source().git();
    ApplicationSpec.Git theirs = other.source().git();
    return ours != null && theirs != null && repositoryOf(ours).equals(repositoryOf(theirs));
  }

  private static String repositoryOf(ApplicationSpec.Git git) {
    return GitUrls.repository(git.url()).orElse(git.url());
  }
}
