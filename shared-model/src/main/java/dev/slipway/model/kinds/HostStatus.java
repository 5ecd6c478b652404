package dev.slipway.model.kinds;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Metal3 knows of a host.
 *
 * @param state Metal3's provisioning state
 * @param consumer who holds the host, as {@code Kind/namespace/name}
 */
public record HostStatus(
    @Nullable String state,
    @Nullable String zone,
    int cpus,
    long memoryMebibytes,
    boolean poweredOn,
    @Nullable String consumer,
    List<Address> addresses) {}
