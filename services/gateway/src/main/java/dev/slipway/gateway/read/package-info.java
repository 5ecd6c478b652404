/** Reads, watches, searches and counts the stored specs together with their statuses. */
@NullMarked
package dev.slipway.gateway.read;

import org.jspecify.annotations.NullMarked;
