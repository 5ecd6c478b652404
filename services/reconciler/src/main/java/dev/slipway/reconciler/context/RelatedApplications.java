package dev.slipway.reconciler.context;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Index;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.GitUrls;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** What a run or a preview reads of the Applications beside its own. */
public record RelatedApplications(ResourceReader resources, ApplicationSpec spec) {
  /**
   * It leaves out those that are being deleted, so that deleting all does not list all for each.
   */
  private static final Index<ApplicationSpec, ApplicationStatus> STAYING =
      new Index<>(
          Kinds.APPLICATION,
          found ->
              found.metadata().deleting() ? Set.of() : Set.of(placeOf(found.key(), found.spec())));

  /** Another Application of the same namespace and cluster, which is not being deleted. */
  public record Sibling(
      String uid,
      String name,
      long generation,
      BooleanSupplier sharesRepository,
      boolean suspended) {}

  /** An Application in {@code dependsOn} that follows the same branch, and its present commit. */
  public record Upstream(String uid, String name, String revision, boolean ready) {}

  public List<Sibling> siblings() {
    return resources.list(STAYING, placeOf(resources.key(), spec)).stream()
        .filter(other -> !other.key().equals(resources.key()))
        .map(
            other ->
                new Sibling(
                    other.metadata().uid(),
                    other.name(),
                    other.metadata().generation(),
                    () -> sharesRepository(other.spec()),
                    other.status().condition("Suspended").isPresent()))
        .toList();
  }

  public List<Upstream> upstream() {
    return spec.dependsOn().stream()
        .filter(
            dependency -> Kinds.named(dependency.kind()).orElseThrow().equals(Kinds.APPLICATION))
        .flatMap(dependency -> resources.find(Kinds.APPLICATION, dependency.name()).stream())
        .filter(
            other ->
                sharesRepository(other.spec()) && branchOf(other.spec()).equals(branchOf(spec)))
        .map(
            other ->
                new Upstream(
                    other.metadata().uid(),
                    other.name(),
                    other.details().map(ApplicationStatus::revision).orElse(""),
                    other.ready()))
        .toList();
  }

  /** Applications of other namespaces cannot be read from here, so they count as present. */
  public boolean stillExists(OwnerMark owner) {
    String prefix = resources.key().namespace() + "/";
    return !owner.name().startsWith(prefix)
        || resources
            .find(Kinds.APPLICATION, owner.name().substring(prefix.length()))
            .filter(found -> found.metadata().uid().equals(owner.uid()))
            .isPresent();
  }

  private static String placeOf(ResourceKey key, ApplicationSpec spec) {
    return key.namespace() + " " + spec.clusterRef();
  }

  private boolean sharesRepository(ApplicationSpec other) {
    ApplicationSpec.Git ours = spec.source().folder();
    ApplicationSpec.Git theirs = other.source().folder();
    return ours != null
        && theirs != null
        && (ours.url().equals(theirs.url()) || repositoryOf(ours).equals(repositoryOf(theirs)));
  }

  private static String branchOf(ApplicationSpec of) {
    return requireNonNullElse(requireNonNull(of.source().folder()).revision(), "HEAD")
        .replaceFirst("^refs/heads/", "");
  }

  private static String repositoryOf(ApplicationSpec.Git git) {
    return GitUrls.repository(git.url()).orElse(git.url());
  }
}
