/** What the steps of one run share: caches, charts, Secrets, waits and error handling. */
@NullMarked
package dev.slipway.addons.context;

import org.jspecify.annotations.NullMarked;
