package dev.slipway.model.access;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One thing that someone did.
 *
 * @param generation of the resource, once it was done
 * @param detail names fields and arguments, and never holds a value of a spec or a Secret
 */
public record AuditEntry(
    Instant time,
    String who,
    String door,
    String action,
    String kind,
    String namespace,
    String name,
    @Nullable Long generation,
    @Nullable String detail) {}
