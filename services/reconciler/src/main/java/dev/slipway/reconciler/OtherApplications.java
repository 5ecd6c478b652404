package dev.slipway.reconciler;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.GitUrls;
import dev.slipway.reconciler.run.RunContext;
import java.util.List;

/** What a run or a preview knows of the Applications beside its own. */
record OtherApplications(ResourceReader lookup, ApplicationSpec spec) {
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

  List<RunContext.Upstream> upstream() {
    return spec.dependsOn().stream()
        .filter(
            dependency ->
                Kinds.named(dependency.kind())
                    .orElseThrow()
                    .name()
                    .equals(Kinds.APPLICATION.name()))
        .flatMap(dependency -> lookup.find(Kinds.APPLICATION, dependency.name()).stream())
        .filter(
            other ->
                sharesRepository(other.spec()) && branchOf(other.spec()).equals(branchOf(spec)))
        .map(
            other ->
                new RunContext.Upstream(
                    other.metadata().uid(),
                    other.name(),
                    other.details().map(ApplicationStatus::revision).orElse(""),
                    other.ready()))
        .toList();
  }

  private static String branchOf(ApplicationSpec of) {
    return requireNonNullElse(requireNonNull(of.source().git()).revision(), "HEAD")
        .replaceFirst("^refs/heads/", "");
  }

  // Applications of other namespaces cannot be seen from here, so they count as present.
  boolean stillExists(OwnerMark owner) {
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
