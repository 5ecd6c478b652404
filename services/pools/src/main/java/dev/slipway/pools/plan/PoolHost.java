package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.kinds.host.HostLimits;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A host, as far as placement cares.
 *
 * @param zone empty if it has none
 * @param free no Machine holds or names it, and Metal3 could image it
 * @param faulty Metal3 reports an error
 */
public record PoolHost(
    ObjectRef ref,
    String zone,
    Map<String, String> labels,
    HostStatus status,
    boolean free,
    boolean faulty) {
  /** Whether it is what a template asks for. */
  boolean suits(TemplateRevision revision, String ownNamespace) {
    return suits(ref.namespace(), labels, status, revision, ownNamespace);
  }

  public static boolean suits(
      String namespace,
      Map<String, String> labels,
      HostStatus status,
      TemplateRevision revision,
      String ownNamespace) {
    HostSelector selector = revision.selector();
    return namespace.equals(requireNonNullElse(selector.namespace(), ownNamespace))
        && selector.admitsLabels(labels)
        && status.cpus() >= requireNonNullElse(selector.minCpus(), 0)
        && selector.admitsMemory(status.memoryMebibytes());
  }

  /** Why the inventory service would pass it over for this revision's image or network. */
  Optional<String> misfitFor(TemplateRevision revision) {
    if (lacksNicsOf(revision)) {
      return Optional.of("without the NICs of hostNetwork");
    }
    return Optional.ofNullable(status.limits())
        .flatMap(
            limits ->
                limits.against(revision.pins().talosImage(), revision.rootDisk(), status.disks()))
        .map(HostLimits.Limit::words);
  }

  boolean admitsRootDisk(TemplateRevision revision) {
    HostLimits limits = status.limits();
    return limits == null || limits.admits(revision.rootDisk(), status.disks());
  }

  /** Why this revision's image could cost it a disk that the policy keeps. */
  Optional<String> diskRisk(TemplateRevision revision, HostPolicy policy) {
    HostLimits limits = status.limits();
    return limits == null
        ? policy.risk(status.disks())
        : limits.risk(revision.rootDisk(), status.disks(), policy);
  }

  boolean lacksNicsOf(TemplateRevision revision) {
    return revision.network() != null && revision.network().misfit(status.nics()).isPresent();
  }

  /** Whether Metal3 is writing or cleaning it, and has reported no error. */
  boolean inMetal3sHands() {
    return !faulty
        && ("provisioning".equals(status.state()) || "deprovisioning".equals(status.state()));
  }

  boolean isIn(@Nullable String location) {
    return location == null
        || location.equals(zone)
        || location.equals(labels.get(MachinePoolSpec.REGION_LABEL));
  }

  boolean setAsideFor(Image image) {
    String tag = status.setAsideFor();
    return tag != null && (tag.isEmpty() || tag.equals(image.tag()));
  }
}
