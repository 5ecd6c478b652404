/** The steps that install, recover and uninstall one Helm release. */
@NullMarked
package dev.slipway.addons.release;

import org.jspecify.annotations.NullMarked;
