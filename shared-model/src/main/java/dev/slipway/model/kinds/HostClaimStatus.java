package dev.slipway.model.kinds;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The host that a claim holds. The claim is Ready once that host is provisioned. */
public record HostClaimStatus(@Nullable ObjectRef hostRef, List<Address> addresses) {}
