package dev.slipway.inventory.metal3;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.host.HostLimits;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.network.Nic;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a BareMetalHost that Slipway reads.
 *
 * @param hasImage whether anyone has given it an image or a custom deploy
 * @param imaging its image and user data; null unless a claim could have asked for them
 * @param rebooting Metal3 has been asked for a reboot, and has not yet seen the host off
 * @param hasOurRootHints its {@code rootDeviceHints} are as Slipway wrote them
 * @param error Metal3's error type and message
 * @param failures how often the current operation has failed; it stays after {@code error} is
 *     cleared
 * @param paused paused or detached, so that Metal3 does nothing with it
 */
public record Metal3Host(
    ObjectRef ref,
    String uid,
    String resourceVersion,
    Map<String, String> labels,
    String state,
    @Nullable Consumer consumer,
    HostAnnotations annotations,
    boolean hasImage,
    HostClaimStatus.@Nullable Imaging imaging,
    boolean poweredOn,
    boolean rebooting,
    Hardware hardware,
    boolean hasOurRootHints,
    String cleaningMode,
    @Nullable HostError error,
    int failures,
    boolean paused,
    boolean deleting) {

  public static final String AVAILABLE = "available";
  public static final String PROVISIONING = "provisioning";
  public static final String PROVISIONED = "provisioned";
  public static final String DEPROVISIONING = "deprovisioning";

  /** A {@code consumerRef}. Metal3 has a HostClaim kind of its own, so the API version counts. */
  public record Consumer(
      String apiVersion, String kind, String namespace, String name, String uid) {
    public static Consumer of(ResourceKey claim, String uid) {
      return new Consumer(Kind.API_VERSION, claim.kind(), claim.namespace(), claim.name(), uid);
    }

    public ResourceKey key() {
      return new ResourceKey(kind, namespace, name);
    }

    /** Empty unless the consumer is one of Slipway's HostClaims. */
    public Optional<ResourceKey> claim() {
      return Optional.of(key())
          .filter(
              unused ->
                  apiVersion.equals(Kind.API_VERSION) && kind.equals(Kinds.HOST_CLAIM.name()));
    }
  }

  /** What inspection found. */
  public record Hardware(
      int cpus,
      long memoryMebibytes,
      List<Address> addresses,
      List<HostStatus.Disk> disks,
      HostLimits limits,
      List<Nic> nics) {}

  /** An error that Metal3 reports. */
  public record HostError(String type, String message) {
    @Override
    public String toString() {
      return type + ": " + message;
    }
  }

  public static Metal3Host of(JsonNode json) {
    JsonNode metadata = json.path("metadata");
    JsonNode annotations = metadata.path("annotations");
    JsonNode spec = json.path("spec");
    JsonNode status = json.path("status");
    String errorType = status.path("errorType").asText();
    return new Metal3Host(
        new ObjectRef(metadata.path("name").asText(), metadata.path("namespace").asText()),
        metadata.path("uid").asText(),
        metadata.path("resourceVersion").asText(),
        metadata
            .path("labels")
            .propertyStream()
            .collect(toMap(Map.Entry::getKey, label -> label.getValue().asText())),
        status.at("/provisioning/state").asText(),
        consumer(spec.path("consumerRef")),
        HostAnnotations.of(annotations),
        !spec.at("/image/url").asText().isEmpty() || spec.hasNonNull("customDeploy"),
        imaging(spec, annotations),
        status.path("poweredOn").asBoolean(),
        annotations.has(Metal3Client.REBOOT),
        hardware(spec, status, annotations),
        HostDisks.hasOurHints(spec, annotations),
        spec.path("automatedCleaningMode").asText(HostStatus.METADATA_CLEANING),
        errorType.isEmpty() ? null : new HostError(errorType, status.path("errorMessage").asText()),
        status.path("errorCount").asInt(),
        annotations.has("baremetalhost.metal3.io/paused")
            || annotations.has("baremetalhost.metal3.io/detached"),
        metadata.hasNonNull("deletionTimestamp"));
  }

  public String name() {
    return ref.name();
  }

  public boolean isIn(String provisioningState) {
    return state.equals(provisioningState);
  }

  /** Metal3 clears an error as soon as it starts to clean up, so only the count shows it. */
  public boolean cleaningAfterFailure() {
    return failures > 0 && isIn(DEPROVISIONING);
  }

  public boolean cleans() {
    return !cleaningMode.equals(HostStatus.NO_CLEANING);
  }

  public boolean taken() {
    return consumer != null || hasImage;
  }

  public boolean isOpenTo(String namespace) {
    return ref.namespace().equals(namespace)
        || annotations.openTo().contains(namespace)
        || annotations.openTo().contains("*");
  }

  public Optional<ResourceKey> claim() {
    return Optional.ofNullable(consumer).flatMap(Consumer::claim);
  }

  /** The state for a sentence; a new host has none. */
  public String stateInWords() {
    return state.isEmpty() ? "not registered yet" : state;
  }

  private static @Nullable Consumer consumer(JsonNode ref) {
    return !ref.isObject()
        ? null
        : new Consumer(
            ref.path("apiVersion").asText(),
            ref.path("kind").asText(),
            ref.path("namespace").asText(),
            ref.path("name").asText(),
            ref.path("uid").asText());
  }

  private static HostClaimStatus.@Nullable Imaging imaging(JsonNode spec, JsonNode annotations) {
    JsonNode image = spec.path("image");
    if (!Stream.of("url", "checksum", "checksumType", "format").allMatch(image::hasNonNull)) {
      return null;
    }
    try {
      return new HostClaimStatus.Imaging(
          Json.read(image, Image.class),
          annotations.path(HostAnnotations.USER_DATA).asText(spec.at("/userData/name").asText()));
    } catch (IllegalArgumentException e) {
      return null; // Metal3 knows more formats than a claim can name.
    }
  }

  private static Hardware hardware(JsonNode spec, JsonNode status, JsonNode annotations) {
    JsonNode found = status.path("hardware");
    // The NIC that booted over the network comes first, as the likeliest to be reachable.
    Stream<Address> ips =
        found
            .path("nics")
            .valueStream()
            .sorted(Comparator.comparing(nic -> !nic.path("pxe").asBoolean()))
            .map(nic -> new Address(Address.INTERNAL_IP, nic.path("ip").asText()))
            .filter(
                ip -> !ip.address().startsWith("fe80:") && !ip.address().startsWith("169.254."));
    Address hostname = new Address(Address.HOSTNAME, found.path("hostname").asText());
    List<HostStatus.Disk> disks = HostDisks.of(spec, status);
    boolean ownHints = HostDisks.hasOwnHints(spec, annotations);
    return new Hardware(
        found.at("/cpu/count").asInt(),
        found.path("ramMebibytes").asLong(),
        Stream.concat(ips, Stream.of(hostname))
            .filter(each -> !each.address().isEmpty())
            .distinct()
            .toList(),
        disks,
        new HostLimits(
            found.at("/cpu/arch").asText(),
            !ownHints && !HostDisks.hasDefaultRoot(status),
            spec.path("disablePowerOff").asBoolean(),
            ownHints,
            HostDisks.settledRoot(spec, annotations, disks)),
        HostNics.of(spec, found));
  }
}
