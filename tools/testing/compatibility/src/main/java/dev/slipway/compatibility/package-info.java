/** Records a release, so that later versions can be checked against it. */
@NullMarked
package dev.slipway.compatibility;

import org.jspecify.annotations.NullMarked;
