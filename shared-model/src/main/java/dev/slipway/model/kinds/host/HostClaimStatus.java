package dev.slipway.model.kinds.host;

import dev.slipway.model.kinds.network.NetworkAssignment;
import dev.slipway.model.kinds.refs.ObjectRef;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The host that a claim holds. The claim is Ready once that host is provisioned as it asks.
 *
 * @param provisioned Metal3 has finished writing the host
 * @param imaging what Metal3 has been told to write, which may be what an earlier generation asked
 * @param reimages how many of those asked for Metal3 has been told to write
 * @param powerCycles how many of those asked for Metal3 has carried out
 * @param diskRisk why a new image could cost the host a disk that it must keep; see {@link
 *     HostPolicy#risk(List)}
 * @param poweredOff Metal3 has found the host off
 */
@RecordBuilder
public record HostClaimStatus(
    @Nullable ObjectRef hostRef,
    List<Address> addresses,
    boolean provisioned,
    @Nullable Imaging imaging,
    int reimages,
    int powerCycles,
    @Nullable String diskRisk,
    boolean poweredOff,
    @Nullable NetworkAssignment network)
    implements HostClaimStatusBuilder.With {
  /** What a host is written with. */
  public record Imaging(Image image, String userDataSecret) {}
}
