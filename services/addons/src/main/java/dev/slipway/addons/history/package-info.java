/** Helm's record of a release, which it keeps in Secrets. */
@NullMarked
package dev.slipway.addons.history;

import org.jspecify.annotations.NullMarked;
