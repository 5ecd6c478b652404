/** What has happened to each resource: derived from statuses and results, stored, and listed. */
@NullMarked
package dev.slipway.gateway.events;

import org.jspecify.annotations.NullMarked;
