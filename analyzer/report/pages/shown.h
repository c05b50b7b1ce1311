/* A tree's figures as text that the page's arena owns; "?" where it has no such figure. */
#ifndef PARE_REPORT_PAGES_SHOWN_H
#define PARE_REPORT_PAGES_SHOWN_H

#include "report/pages/page.h"

const char *shown_count(struct page *page, json_object *object, const char *path);
const char *shown_bytes(struct page *page, json_object *object, const char *path);
const char *shown_room(struct page *page, json_object *object, const char *path); /* rounds down */
const char *shown_seconds(struct page *page, json_object *object, const char *path);
const char *shown_vector(struct page *page, json_object *list);
const char *shown_sizes(struct page *page, json_object *sizes);

/* "gauss at N = 64, after LCCP" */
const char *shown_model(struct page *page, json_object *model);

#endif
