/* index.c: a k-d tree that finds neighbours, and from which points can be taken. */

#include "cluster/points.h"

enum { LEAF_POINTS = 20, PIVOT_SAMPLES = 15 };

/* A node owns the positions from `first`; in a leaf, the held points come first. */
struct node {
	uint32_t first, size, held;
	uint32_t left, right; /* 0 in a leaf */
	uint32_t lowest;      /* no point of it has a lower number */
	size_t axis;
	double pivot;
};

struct exg_index {
	size_t dimensions;
	double reach;
	double *coordinates; /* by position */
	uint32_t *numbers;
	EXG_LIST(struct node) nodes;
	double *boxes; /* for each node, the lowest and then the highest corner of what it holds */
	size_t box_capacity;
};

static double *point_at(const struct exg_index *index, uint32_t position)
{
	return index->coordinates + position * index->dimensions;
}

static double *box_of(const struct exg_index *index, uint32_t node)
{
	return index->boxes + 2 * index->dimensions * node;
}

static void swap_points(struct exg_index *index, uint32_t a, uint32_t b)
{
	double *first = point_at(index, a), *second = point_at(index, b);
	uint32_t number = index->numbers[a];

	index->numbers[a] = index->numbers[b];
	index->numbers[b] = number;
	for (size_t i = 0; i < index->dimensions; i++) {
		double coordinate = first[i];

		first[i] = second[i];
		second[i] = coordinate;
	}
}

static void fit_to_points(struct exg_index *index, uint32_t at)
{
	const struct node *node = &index->nodes.items[at];

	exg_fit_box(box_of(index, at), point_at(index, node->first), node->held, index->dimensions);
}

static void fit_to_children(struct exg_index *index, uint32_t at)
{
	struct node *nodes = index->nodes.items;
	size_t dimensions = index->dimensions;
	const double *left = box_of(index, nodes[at].left), *right = box_of(index, nodes[at].right);
	double *box = box_of(index, at);

	nodes[at].held = nodes[nodes[at].left].held + nodes[nodes[at].right].held;
	for (size_t i = 0; i < dimensions; i++) {
		box[i] = MIN(left[i], right[i]);
		box[dimensions + i] = MAX(left[dimensions + i], right[dimensions + i]);
	}
}

static size_t longest_axis(const double *low, const double *high, size_t dimensions)
{
	size_t axis = 0;

	for (size_t i = 1; i < dimensions; i++)
		if (high[i] - low[i] > high[axis] - low[axis])
			axis = i;
	return axis;
}

/* The middle of the box falls between blobs, where the median would cut through them. It is
 * drawn in toward the bulk of the points, so that far outliers do not make the tree deep. */
static double choose_pivot(const struct exg_index *index, const struct node *node, double middle)
{
	double low = INFINITY, high = -INFINITY;

	for (uint64_t i = 0; i < PIVOT_SAMPLES; i++) {
		uint32_t offset = (uint32_t)((2 * i + 1) * node->size / 2 / PIVOT_SAMPLES);
		double sample = point_at(index, node->first + offset)[node->axis];

		low = MIN(low, sample);
		high = MAX(high, sample);
	}
	return MAX(low, MIN(middle, high));
}

/* Moves the points below the pivot to the front, and counts them. */
static uint32_t partition(struct exg_index *index, const struct node *node)
{
	uint32_t front = node->first, back = node->first + node->size;

	for (;;) {
		while (front < back && point_at(index, front)[node->axis] < node->pivot)
			front++;
		while (front < back && point_at(index, back - 1)[node->axis] >= node->pivot)
			back--;
		if (front == back)
			return front - node->first;
		swap_points(index, front, back - 1);
	}
}

static uint32_t add_node(struct exg_index *index)
{
	*EXG_PUSH(&index->nodes) = (struct node){0};
	index->boxes = exg_grow(index->boxes, &index->box_capacity, index->nodes.count,
	                        2 * index->dimensions * sizeof *index->boxes);
	return (uint32_t)index->nodes.count - 1;
}

/* Equal points stay in one leaf, however many they are: a query takes all or none of them. */
static void build(struct exg_index *index, uint32_t at, uint32_t first, uint32_t size)
{
	struct node node = {.first = first, .size = size, .held = size, .lowest = UINT32_MAX};

	for (uint32_t position = first; position < first + size; position++)
		node.lowest = MIN(node.lowest, index->numbers[position]);
	index->nodes.items[at] = node;
	fit_to_points(index, at);

	const double *low = box_of(index, at), *high = low + index->dimensions;
	size_t axis = longest_axis(low, high, index->dimensions);

	if (size <= LEAF_POINTS || low[axis] == high[axis])
		return;
	node.axis = axis;
	node.pivot = choose_pivot(index, &node, low[axis] / 2 + high[axis] / 2);
	if (node.pivot == low[axis])
		node.pivot = nextafter(low[axis], INFINITY);

	uint32_t left_size = partition(index, &node);

	node.left = add_node(index);
	node.right = add_node(index);
	index->nodes.items[at] = node;
	build(index, node.left, first, left_size);
	build(index, node.right, first + left_size, size - left_size);
}

struct exg_index *exg_index_new(const struct exg_points *points, double reach)
{
	struct exg_index *index = exg_alloc(1, sizeof *index);
	size_t point_bytes = points->dimensions * sizeof *points->coordinates;

	index->dimensions = points->dimensions;
	index->reach = reach;
	index->coordinates = exg_alloc(points->count, point_bytes);
	memcpy(index->coordinates, points->coordinates, points->count * point_bytes);
	index->numbers = exg_alloc(points->count, sizeof *index->numbers);
	for (uint32_t i = 0; i < points->count; i++)
		index->numbers[i] = i;
	build(index, add_node(index), 0, points->count);
	return index;
}

void exg_index_free(struct exg_index *index)
{
	free(index->coordinates);
	free(index->numbers);
	free(index->nodes.items);
	free(index->boxes);
	free(index);
}

uint32_t exg_index_point_at(const struct exg_index *index, uint32_t position)
{
	return index->numbers[position];
}

void exg_index_hold(struct exg_index *index, const bool *held)
{
	/* Children follow their parent, so going backwards reaches them first. */
	for (uint32_t at = (uint32_t)index->nodes.count; at--;) {
		struct node *node = &index->nodes.items[at];

		if (node->right) {
			fit_to_children(index, at);
			continue;
		}
		node->held = 0;
		for (uint32_t position = node->first; position < node->first + node->size;
		     position++)
			if (held[index->numbers[position]])
				swap_points(index, position, node->first + node->held++);
		fit_to_points(index, at);
	}
}

/* These two round as exg_distance_squared does, so that a box never disagrees with its points. */
static bool reaches_box(const struct exg_index *index, uint32_t at, const double *centre)
{
	const double *low = box_of(index, at), *high = low + index->dimensions;
	double sum = 0;

	if (index->nodes.items[at].held == 0)
		return false;
	for (size_t i = 0; i < index->dimensions; i++) {
		double gap = centre[i] - MAX(low[i], MIN(centre[i], high[i]));

		sum += gap * gap;
	}
	return sum <= index->reach;
}

static bool covers_box(const struct exg_index *index, uint32_t at, const double *centre)
{
	const double *low = box_of(index, at), *high = low + index->dimensions;
	double sum = 0;

	for (size_t i = 0; i < index->dimensions && sum <= index->reach; i++) {
		double span = MAX(centre[i] - low[i], high[i] - centre[i]);

		sum += span * span;
	}
	return sum <= index->reach;
}

static bool reaches_point(const struct exg_index *index, uint32_t position, const double *centre)
{
	return exg_distance_squared(centre, point_at(index, position), index->dimensions) <=
	       index->reach;
}

/* The children in the order in which to search them. far is 0 if it is out of reach, which the
 * pivot often shows at far less cost than its box. */
struct sides {
	uint32_t near, far;
};

static struct sides sides_of(const struct exg_index *index, const struct node *node,
                             const double *centre)
{
	double offset = centre[node->axis] - node->pivot;
	uint32_t far = offset < 0 ? node->right : node->left;

	return (struct sides){offset < 0 ? node->left : node->right,
	                      offset * offset <= index->reach ? far : 0};
}

static uint32_t count_in(const struct exg_index *index, uint32_t at, const double *centre,
                         uint32_t enough)
{
	const struct node *node = &index->nodes.items[at];
	uint32_t found = 0;

	if (enough > LEAF_POINTS && covers_box(index, at, centre))
		return node->held;
	if (!node->right) {
		if (!reaches_box(index, at, centre))
			return 0;
		for (uint32_t i = 0; i < node->held && found < enough; i++)
			found += reaches_point(index, node->first + i, centre);
		return found;
	}

	struct sides sides = sides_of(index, node, centre);

	found = count_in(index, sides.near, centre, enough);
	if (found < enough && sides.far && reaches_box(index, sides.far, centre))
		found += count_in(index, sides.far, centre, enough - found);
	return found;
}

uint32_t exg_index_count(const struct exg_index *index, const double *centre, uint32_t enough)
{
	uint32_t found = count_in(index, 0, centre, enough);

	return MIN(found, enough);
}

static uint32_t lowest_in(const struct exg_index *index, uint32_t at, const double *centre,
                          uint32_t best)
{
	const struct node *nodes = index->nodes.items, *node = &nodes[at];

	if (node->lowest >= best || !reaches_box(index, at, centre))
		return best;
	if (node->right) {
		struct sides sides = sides_of(index, node, centre);

		best = lowest_in(index, sides.near, centre, best);
		return sides.far ? lowest_in(index, sides.far, centre, best) : best;
	}
	for (uint32_t position = node->first; position < node->first + node->held; position++)
		if (index->numbers[position] < best && reaches_point(index, position, centre))
			best = index->numbers[position];
	return best;
}

uint32_t exg_index_lowest(const struct exg_index *index, const double *centre)
{
	return lowest_in(index, 0, centre, EXG_NO_POINT);
}

static bool is_near_box(const struct exg_index *index, const double *low, const double *high,
                        const double *box)
{
	double sum = 0;

	for (size_t i = 0; i < index->dimensions; i++) {
		double gap = MAX(0, MAX(low[i] - box[index->dimensions + i], box[i] - high[i]));

		sum += gap * gap;
	}
	return sum <= index->reach;
}

static uint32_t list_in(const struct exg_index *index, uint32_t at, const double *box,
                        uint32_t *found, uint32_t room)
{
	const struct node *node = &index->nodes.items[at];
	const double *low = box_of(index, at);
	uint32_t count = 0;

	if (node->held == 0 || room == 0 || !is_near_box(index, low, low + index->dimensions, box))
		return 0;
	if (node->right) {
		count = list_in(index, node->left, box, found, room);
		return count + list_in(index, node->right, box, found + count, room - count);
	}
	for (uint32_t position = node->first; position < node->first + node->held && count < room;
	     position++)
		if (is_near_box(index, point_at(index, position), point_at(index, position), box))
			found[count++] = index->numbers[position];
	return count;
}

uint32_t exg_index_near_box(const struct exg_index *index, const double *box, uint32_t *found,
                            uint32_t room)
{
	return list_in(index, 0, box, found, room);
}

static uint32_t take_from_leaf(struct exg_index *index, struct node *leaf, const double *centre,
                               uint32_t *taken)
{
	uint32_t found = 0;

	for (uint32_t position = leaf->first + leaf->held; position-- > leaf->first;) {
		if (reaches_point(index, position, centre)) {
			taken[found++] = index->numbers[position];
			swap_points(index, position, leaf->first + --leaf->held);
		}
	}
	return found;
}

/* Boxes shrink as points go, so that later queries pass by what has been emptied. */
static uint32_t take_from(struct exg_index *index, uint32_t at, const double *centre,
                          uint32_t *taken)
{
	struct node *node = &index->nodes.items[at];
	uint32_t found;

	if (!reaches_box(index, at, centre))
		return 0;
	if (node->right) {
		struct sides sides = sides_of(index, node, centre);

		found = take_from(index, sides.near, centre, taken);
		if (sides.far)
			found += take_from(index, sides.far, centre, taken + found);
		if (found)
			fit_to_children(index, at);
	} else {
		found = take_from_leaf(index, node, centre, taken);
		if (found)
			fit_to_points(index, at);
	}
	return found;
}

uint32_t exg_index_take(struct exg_index *index, const double *centre, uint32_t *taken)
{
	return take_from(index, 0, centre, taken);
}
