// The headings by which the columns of each kind of table are known.

#include "input/table.hpp"

namespace blendspace::input {

const Schema& triple_schema() {
  static const Schema schema{
      {"start subject head node1 subj s h from source src concept1 entity1 left arg1 subjectid "
       "headid sourceid startid fromid headentity sourcenode"},
      // KGX has both of the first two, and its `relation` is only what the source called it.
      {.names = "predicate relation rel pred p r relationship property label edge type metaedge "
                "interaction edgetype relationtype reltype relationid predicateid edgelabel",
       .shown = "relation"},
      {"end object tail node2 obj o t to target dst destination concept2 entity2 right arg2 "
       "objectid tailid targetid endid toid tailentity targetnode"},
      {"weight score confidence strength rating w value count frequency truth label", false, true}};
  return schema;
}

const Schema& edge_schema() {
  static const Schema schema{{"start source from src head left subject node1 sourceid fromid "
                              "startid fromnodeid fromnode sourcenode child u"},
                             {"end target to dst destination tail right object node2 targetid toid "
                              "endid tonodeid tonode targetnode parent v"},
                             {"weight combinedscore score confidence strength probability prob "
                              "similarity w value count frequency",
                              false, true}};
  return schema;
}

const Schema& pair_schema() {
  static const Schema schema{
      {"left leftid ltableid lid id1 entity1 e1 uri1 subjectid subject source sourceid from start "
       "row rows i id"},
      {"right rightid rtableid rid id2 entity2 e2 uri2 objectid object target targetid to end "
       "column "
       "col columns j name"},
      {"weight confidence score similarity sim probability prob measure value val count rating x",
       false, true}};
  return schema;
}

// These words are concepts too, so they make a header only with the third.
const Schema& rating_schema() {
  static const Schema schema{
      {.names = "user userid customer customerid reviewer reviewerid visitor visitorid",
       .shown = "row"},
      {.names = "item itemid movie movieid product productid book bookid artist artistid song "
                "songid track trackid",
       .shown = "column"},
      {.names = "rating score value weight count plays playcount clicks stars quantity",
       .numeric = true,
       .shown = "value"}};
  return schema;
}

const Schema& plain_cell_schema() {
  static const Schema schema{{"row rows"}, {"column col columns"}};
  return schema;
}

}  // namespace blendspace::input
