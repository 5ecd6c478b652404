package dev.slipway.model.kinds;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far a Machine has come. */
public record MachineStatus(
    boolean ready,
    boolean infrastructureReady,
    boolean bootstrapReady,
    @Nullable ObjectRef bootstrapDataSecretRef,
    @Nullable ObjectRef hostRef,
    @Nullable String nodeName,
    List<Address> addresses) {}
