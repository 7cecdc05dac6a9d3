declare const VERSION: string;
/** Every file of the site, relative to it. */
declare const FILES: string[];
