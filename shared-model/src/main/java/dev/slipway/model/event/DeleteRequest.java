package dev.slipway.model.event;

import dev.slipway.model.Default;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a resource to be deleted.
 *
 * @param uid if given, a later resource of the same name is left alone
 * @param orphan forget the resource, and leave what it made
 */
public record DeleteRequest(
    String kind,
    @Default("\"default\"") String namespace,
    String name,
    @Nullable String uid,
    @Default("false") boolean orphan) {}
