/** Records a release, so that later versions can be held to it. */
@NullMarked
package dev.slipway.compatibility;

import org.jspecify.annotations.NullMarked;
