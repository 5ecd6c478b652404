package dev.slipway.gateway.console.view;

import org.jspecify.annotations.Nullable;

/** A piece of text, which is a link if it names a resource that the viewer may read. */
public record PageLink(String text, @Nullable String href) {}
