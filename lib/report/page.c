/* page.c: the HTML report: its entries, its overview, and the order of its parts. */
#include "report/page.h"

extern const char exg_page_style[], exg_page_script[]; /* page.S */

static void add_id_word(struct exg_buffer *id, const char *before, const char *word)
{
	enum { LONGEST_WORD = 60 };

	exg_buffer_puts(id, *word ? before : "");
	for (size_t i = 0; word[i] && i < LONGEST_WORD; i++)
		exg_buffer_putc(id, isalnum((unsigned char)word[i]) || strchr("-.", word[i])
		                            ? word[i]
		                            : (char)'_');
}

/* An id is made of what the entry measures. Only those that would be alike are numbered. */
static const char *id_of(struct exg_page *page, const struct exg_sample *sample)
{
	struct exg_buffer *id = &page->scratch;
	const size_t known = page->ids.count;

	exg_buffer_clear(id);
	if (*sample->name) {
		add_id_word(id, "loop-", sample->name);
		add_id_word(id, "-",
		            sample->mode == EXG_INVERSE_THROUGHPUT ? "" : sample->mode_name);
	} else {
		exg_buffer_puts(id, sample->known_opcode ? "" : "opcode-");
		add_id_word(id, "", sample->opcode);
		add_id_word(id, "@", page->forms.several_cpus ? sample->cpu : "");
	}
	while (exg_map_add(&page->ids, id->data, id->length) < known)
		exg_buffer_printf(id, "-%zu", known + 1);
	return page->ids.items[known].bytes;
}

static void add_entry(struct exg_page *page, const struct exg_form_summary *form,
                      const struct exg_judged *const *rows, size_t count)
{
	const struct exg_entry entry = {form, rows[0], id_of(page, &rows[0]->sample)};

	for (size_t i = 0; i < count; i++)
		page->entry_of_row[rows[i] - page->report->rows.items] = page->entries.count;
	*EXG_PUSH(&page->entries) = entry;
}

static void gather_entries(struct exg_page *page)
{
	const struct exg_judged_list *rows = &page->report->rows;

	page->forms = exg_form_table_gather(rows);
	page->entry_of_row = exg_alloc(rows->count, sizeof(size_t));
	EXG_EACH (form, &page->forms)
		if (form->runs)
			add_entry(page, form, form->rows.items, form->rows.count);
	page->form_entries = page->entries.count;
	EXG_EACH (row, rows)
		if (*row->sample.name)
			add_entry(page, NULL, &(const struct exg_judged *){row}, 1);
}

static void add_head(struct exg_page *page)
{
	const struct exg_report_options *options = &page->report->options;
	const char *cpu = exg_only_cpu(page->report);
	struct exg_buffer *title = &page->scratch;

	exg_buffer_set(title, "Measurements%s%s", *cpu ? " of " : "", exg_cpu_title(cpu));
	if (options->against)
		exg_buffer_puts(title, " against another run");
	else
		exg_buffer_printf(title, " against LLVM %s's %s model", EXG_LLVM_VERSION,
		                  options->mended ? "mended" : "scheduling");
	if (options->cpu && !options->against && !exg_equal(options->cpu, cpu))
		exg_buffer_printf(title, " of %s", options->cpu);
	exg_html_begin(&page->html, title->data, exg_page_style);
	if (options->tolerance.absolute)
		exg_html_add(&page->html, "<p>Values match within %s.</p>\n",
		             exg_number_text(options->tolerance.epsilon, EXG_LONG_DECIMALS, title));
	exg_html_add(&page->html,
	             "<noscript><p>Searching, and all but the first details of each list, need "
	             "JavaScript.</p></noscript>\n"
	             "<nav hidden><input id=search type=search aria-label=Search "
	             "placeholder='Search: vpermd, imul rax, rbx, an opcode, a class or a port'>"
	             "<select id=port aria-label='Measured port'><option value=''>any port"
	             "</select></nav>\n<p id=picked hidden></p><main>\n");
}

static void add_counts(struct exg_page *page, const struct exg_series *series)
{
	exg_html_add(&page->html, "<tr><td>%s <small>%s</small>",
	             exg_page_field(page, series->rows.items[0], EXG_FIELD_SHORT_MODE),
	             *exg_only_cpu(page->report) ? "" : series->cpu);
	for (size_t k = 0; k < EXG_VERDICT_COUNT; k++)
		exg_html_add(&page->html, "<td>%zu", series->verdicts[exg_verdict_order[k]]);
	exg_html_add(&page->html, "<td>%zu<td>", series->no_value);
	if (series->compared)
		exg_html_add(&page->html, "%.1f&nbsp;%%", 100 * series->mean_error);
	exg_html_add(&page->html, "\n");
}

static void add_overview(struct exg_page *page)
{
	const bool against = page->report->options.against;
	EXG_SCOPED(series_list) list = exg_series_gather(&page->report->rows);
	struct exg_buffer *html = &page->html;

	exg_html_add(html, "<div id=overview><div class=plots>\n");
	for (size_t i = 0; i < list.count; i++)
		exg_page_plot(page, &list.items[i]);
	exg_html_add(html, "</div><div class=wide><table><tr><th>mode");
	for (size_t k = 0; k < EXG_VERDICT_COUNT; k++)
		exg_html_add(html, "<th class=%s>\u25cf %s",
		             exg_verdict_class(exg_verdict_order[k]),
		             exg_verdict_name(exg_verdict_order[k], against));
	exg_html_add(html, "<th>no value<th>mean %s\n", against ? "difference" : "error");
	for (size_t i = 0; i < list.count; i++)
		if (list.items[i].rows.count)
			add_counts(page, &list.items[i]);
	exg_html_add(html,
	             "</table></div>\n<p class=legend>A point leads to its instructions or loops; "
	             "a hollow one is an upper bound. %s%s</p></div>\n",
	             against ? "" : "model-high: the model's value is above the measured one. ",
	             exg_forms_not_run(&page->forms, &page->scratch));
}

/* For the search: a line for each scheduling class, with its name and its instructions. */
static void add_classes(struct exg_page *page)
{
	const struct exg_judged_list *rows = &page->report->rows;
	EXG_AUTOFREE struct exg_judged_rows *members = exg_alloc(rows->count, sizeof *members);
	EXG_SCOPED(map) names = {0};

	EXG_EACH (row, rows) {
		const struct exg_class *class = row->expected.class;

		if (!class || *row->sample.name || exg_equal(row->sample.status, "skipped"))
			continue;

		struct exg_judged_rows *list =
			&members[exg_map_add(&names, class->name, strlen(class->name))];

		*EXG_PUSH(list) = row;
	}
	exg_html_add(&page->html, "<script type=text/plain id=classes>");
	for (size_t i = 0; i < names.count; i++) {
		exg_html_add(&page->html, "%s ", names.items[i].bytes);
		exg_page_entries_of(page, &members[i]);
		exg_html_add(&page->html, "\n");
		free(members[i].items);
	}
	exg_html_add(&page->html, "</script>\n");
}

void exg_write_page(struct exg_report *report)
{
	struct exg_page page = {.report = report};

	gather_entries(&page);
	add_head(&page);
	add_overview(&page);
	exg_page_loops(&page);
	if (report->options.subject == EXG_OF_OPCODES)
		exg_page_instructions(&page);
	exg_page_findings(&page);
	if (report->options.subject != EXG_OF_OPCODES)
		exg_page_instructions(&page);
	exg_html_add(&page.html, "</main>\n<script type=text/plain id=fragments>");
	EXG_EACH (fragment, &page.fragments)
		exg_buffer_printf(&page.html, "%s\n", fragment->bytes);
	exg_html_add(&page.html, "</script>\n");
	add_classes(&page);
	exg_html_end(&page.html, report->sink->stream, exg_page_script);
	free(page.entries.items);
	free(page.entry_of_row);
	exg_form_table_free(&page.forms);
	exg_map_free(&page.ids);
	exg_map_free(&page.fragments);
	exg_buffer_free(&page.scratch);
}
